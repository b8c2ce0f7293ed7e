"""The native code that calls and times compiled entries. It is built apart from the flags under test."""
