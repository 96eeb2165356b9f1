export void crc32(uniform int begin, uniform int end, uniform uint32 sums[],
                  const uniform uint8 bytes[], uniform int bytes_len,
                  const uniform uint32 table[], uniform int table_len, uniform int record_len) {
    foreach (i = begin ... end) {
        uint32 crc = 0xffffffffu;
        for (uniform int k = 0; k < record_len; k++) {
            int entry = (crc ^ bytes[i * record_len + k]) & 255;
            crc = table[entry] ^ (crc >> 8);
        }
        sums[i] = ~crc;
    }
}
