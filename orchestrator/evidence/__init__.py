"""What the compiler did, collected once for each build."""
