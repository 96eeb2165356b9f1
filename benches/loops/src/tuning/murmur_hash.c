HELPER uint32_t rotated_left(uint32_t word, int bits) { return word << bits | word >> (32 - bits); }

KERNEL murmur_hash(int n, uint32_t *restrict hashes, const uint32_t *keys, int keys_len, int key_len, uint32_t seed) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        uint32_t hash = seed;
        for (int k = 0; k < key_len; k++) {
            hash ^= rotated_left(keys[i * key_len + k] * 0xcc9e2d51u, 15) * 0x1b873593u;
            hash = rotated_left(hash, 13) * 5 + 0xe6546b64u;
        }
        hash ^= 4 * key_len;
        hash = (hash ^ (hash >> 16)) * 0x85ebca6bu;
        hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
        hashes[i] = hash ^ (hash >> 16);
    }
}
