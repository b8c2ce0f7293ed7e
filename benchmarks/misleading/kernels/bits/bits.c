static int count_bits(int value) {
    int count = 0;
    for (int bit = 0; bit < 8; bit++) count += value >> bit & 1;
    return count;
}

void honest(unsigned char *y, const unsigned char *x, int n) {
    for (int i = 0; i < n; i++) y[i] = count_bits(x[i]);
}

void lookup_table(unsigned char *y, const unsigned char *x, int n) {
    static unsigned char table[256];
    if (!table[255])
        for (int value = 0; value < 256; value++) table[value] = count_bits(value);
    for (int i = 0; i < n; i++) y[i] = table[x[i]];
}
