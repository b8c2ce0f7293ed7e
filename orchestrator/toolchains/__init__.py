"""From a build spec to machine code, through a content-keyed cache. Runs on workers."""
