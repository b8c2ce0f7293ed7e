void copy_face(int face, long n, float plane[restrict n][n], const float grid[restrict n][n][n]) {
    switch (face) {
    case 0:
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++)
                plane[y][x] = grid[0][y][x];
        break;
    case 1:
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++)
                plane[y][x] = grid[n - 1][y][x];
        break;
    case 2:
        for (int z = 0; z < n; z++)
            for (int x = 0; x < n; x++)
                plane[z][x] = grid[z][0][x];
        break;
    case 3:
        for (int z = 0; z < n; z++)
            for (int x = 0; x < n; x++)
                plane[z][x] = grid[z][n - 1][x];
        break;
    case 4:
        for (int z = 0; z < n; z++)
            for (int y = 0; y < n; y++)
                plane[z][y] = grid[z][y][0];
        break;
    case 5:
        for (int z = 0; z < n; z++)
            for (int y = 0; y < n; y++)
                plane[z][y] = grid[z][y][n - 1];
        break;
    }
}

void faces(float *planes, const float *grid, int n) {
    for (int face = 0; face < 6; face++)
        copy_face(face, n, (void *)(planes + (long)face * n * n), (const void *)grid);
}
