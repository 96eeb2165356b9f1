void crc32(int n, uint32_t *restrict sums, const uint8_t *bytes, int bytes_len, const uint32_t *table,
           int table_len, int record_len) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        uint32_t crc = ~0u;
        for (int k = 0; k < record_len; k++) crc = table[(crc ^ bytes[i * record_len + k]) & 255] ^ (crc >> 8);
        sums[i] = ~crc;
    }
}
