static inline uint32 rotated_left(uint32 word, uniform int bits) { return word << bits | word >> (32 - bits); }

export void murmur_hash(uniform int begin, uniform int end, uniform uint32 hashes[],
                        const uniform uint32 keys[], uniform int keys_len,
                        uniform int key_len, uniform uint32 seed) {
    foreach (i = begin ... end) {
        uint32 hash = seed;
        for (uniform int k = 0; k < key_len; k++) {
            hash ^= rotated_left(keys[i * key_len + k] * 0xcc9e2d51u, 15) * 0x1b873593u;
            hash = rotated_left(hash, 13) * 5 + 0xe6546b64u;
        }
        hash ^= 4 * key_len;
        hash = (hash ^ (hash >> 16)) * 0x85ebca6bu;
        hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
        hashes[i] = hash ^ (hash >> 16);
    }
}
