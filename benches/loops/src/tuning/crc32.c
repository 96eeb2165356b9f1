KERNEL crc32(int n, uint32_t *restrict sums, const uint8_t *bytes, int bytes_len, const uint32_t *table,
             int table_len, int record_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        uint32_t crc = ~0u;
        for (int k = 0; k < record_len; k++) crc = table[(crc ^ bytes[i * record_len + k]) & 255] ^ (crc >> 8);
        sums[i] = ~crc;
    }
}
