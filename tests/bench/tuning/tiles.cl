/* y = a b. A work-item makes ROWS by COLUMNS elements. */
kernel void multiply(global const float *a, global const float *b, global float *y, int m, int k,
                     int n) {
    int j = get_global_id(0) * COLUMNS, i = get_global_id(1) * ROWS;
    if (i >= m || j >= n) return;
    float sums[ROWS][COLUMNS] = {{0}};
    for (int t = 0; t < k; t++)
        for (int r = 0; r < ROWS; r++)
            for (int c = 0; c < COLUMNS; c++)
                sums[r][c] += a[min(i + r, m - 1) * k + t] * b[t * n + min(j + c, n - 1)];
    for (int r = 0; r < ROWS && i + r < m; r++)
        for (int c = 0; c < COLUMNS && j + c < n; c++) y[(i + r) * n + j + c] = sums[r][c];
}
