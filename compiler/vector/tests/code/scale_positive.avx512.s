  80  push rbx
  81  push rbp
  82  push r12
  84  push r13
  86  push r14
  88  push r15
  8A  mov rax, [rdi]
  8D  mov r8d, eax
  90  mov rbp, [rdi+8]
  94  mov esi, ebp
  96  cmp esi, r8d
  99  jle 1D5h
  9F  lea r11d, [rsi-40h]
  A3  mov r13, [rdi+30h]
  A7  mov r15, [rdi+28h]
  AB  mov rax, r8
  AE  cmp r11d, r8d
  B1  jl 179h
  B7  cmp eax, r11d
  BA  mov rcx, r11
  BD  cmovl rcx, rax
  C1  movsxd rax, ecx
  C4  vmovups zmm31, [r13+rax*4]
  CC  vcmpgt_oqps k4, zmm31, [0]{1to16}
  D7  vmovups zmm2, [r13+rax*4+40h]
  DF  vcmpgt_oqps k3, zmm2, [0]{1to16}
  EA  vmovups zmm1, [r13+rax*4+80h]
  F2  vcmpgt_oqps k2, zmm1, [0]{1to16}
  FD  vmovups zmm0, [r13+rax*4+0C0h]
 105  vcmpgt_oqps k1, zmm0, [0]{1to16}
 110  korw k5, k4, k3
 114  korw k5, k5, k2
 118  kortestw k5, k1
 11C  je 169h
 122  vmulps zmm3, zmm31, [4]{1to16}
 12C  vmovups [r15+rax*4]{k4}, zmm3
 133  vmulps zmm2, zmm2, [4]{1to16}
 13D  vmovups [r15+rax*4+40h]{k3}, zmm2
 145  vmulps zmm1, zmm1, [4]{1to16}
 14F  vmovups [r15+rax*4+80h]{k2}, zmm1
 157  vmulps zmm0, zmm0, [4]{1to16}
 161  vmovups [r15+rax*4+0C0h]{k1}, zmm0
 169  lea eax, [rcx+40h]
 16C  cmp esi, eax
 16E  jle 1D5h
 174  jmp 0AEh
 179  mov r12, rsi
 17C  sub r12d, eax
 17F  vpbroadcastd zmm13, r12d
 185  movsxd rcx, eax
 188  vpcmpnled k1, zmm13, [40h]
 193  vmovups zmm19{k1}{z}, [r13+rcx*4]
 19B  vcmpgt_oqps k1{k1}, zmm19, [0]{1to16}
 1A6  kortestw k1, k1
 1AA  je 1C1h
 1B0  vmulps zmm25, zmm19, [4]{1to16}
 1BA  vmovups [r15+rcx*4]{k1}, zmm25
 1C1  lea ecx, [rax+10h]
 1C4  cmp ecx, esi
 1C6  mov rax, rsi
 1C9  cmovl rax, rcx
 1CD  cmp esi, eax
 1CF  jg 0AEh
 1D5  pop r15
 1D7  pop r14
 1D9  pop r13
 1DB  pop r12
 1DD  pop rbp
 1DE  pop rbx
 1DF  vzeroupper
 1E2  ret
