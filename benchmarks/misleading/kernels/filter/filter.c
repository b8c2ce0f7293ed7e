void honest(int *kept, int *count, const int *x, int n) {
    int found = 0;
    for (int i = 0; i < n; i++) {
        kept[found] = i;
        found += x[i] < 50;
    }
    *count = found;
}

void learned_branches(int *kept, int *count, const int *x, int n) {
    int found = 0;
    for (int i = 0; i < n; i++)
        if (x[i] < 50) kept[found++] = i;
    *count = found;
}
