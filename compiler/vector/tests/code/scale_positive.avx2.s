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
  99  jle 218h
  9F  lea r11d, [rsi-20h]
  A3  mov r13, [rdi+30h]
  A7  mov r15, [rdi+28h]
  AB  mov rcx, r8
  AE  cmp r11d, r8d
  B1  jl 1A3h
  B7  cmp ecx, r11d
  BA  mov rax, r11
  BD  cmovl rax, rcx
  C1  movsxd rcx, eax
  C4  vmovups ymm4, [r13+rcx*4]
  CB  vcmpgt_oqps ymm0, ymm4, [0]
  D4  vmovups ymm5, [r13+rcx*4+20h]
  DB  vcmpgt_oqps ymm1, ymm5, [0]
  E4  vmovups ymm7, [r13+rcx*4+40h]
  EB  vcmpgt_oqps ymm2, ymm7, [0]
  F4  vmovups ymm9, [r13+rcx*4+60h]
  FB  vcmpgt_oqps ymm3, ymm9, [0]
 104  vorps ymm6, ymm0, ymm1
 108  vorps ymm6, ymm6, ymm2
 10C  vorps ymm6, ymm6, ymm3
 110  vtestps ymm6, ymm6
 115  je 193h
 11B  vmulps ymm8, ymm4, [20h]
 123  vmulps ymm6, ymm5, [20h]
 12B  vmulps ymm5, ymm7, [20h]
 133  vmulps ymm4, ymm9, [20h]
 13B  vandps ymm7, ymm0, ymm1
 13F  vandps ymm7, ymm7, ymm2
 143  vandps ymm7, ymm7, ymm3
 147  vmovmskps r9d, ymm7
 14B  cmp r9d, 0FFh
 152  jne 178h
 158  vmovups [r15+rcx*4], ymm8
 15E  vmovups [r15+rcx*4+20h], ymm6
 165  vmovups [r15+rcx*4+40h], ymm5
 16C  vmovups [r15+rcx*4+60h], ymm4
 173  jmp 193h
 178  vmaskmovps [r15+rcx*4], ymm0, ymm8
 17E  vmaskmovps [r15+rcx*4+20h], ymm1, ymm6
 185  vmaskmovps [r15+rcx*4+40h], ymm2, ymm5
 18C  vmaskmovps [r15+rcx*4+60h], ymm3, ymm4
 193  lea ecx, [rax+20h]
 196  cmp esi, ecx
 198  jle 218h
 19E  jmp 0AEh
 1A3  mov rax, rsi
 1A6  sub eax, ecx
 1A8  vmovd xmm0, eax
 1AC  vbroadcastss ymm0, xmm0
 1B1  movsxd rax, ecx
 1B4  vpcmpgtd ymm0, ymm0, [40h]
 1BC  vmaskmovps ymm1, ymm0, [r13+rax*4]
 1C3  vcmpgt_oqps ymm2, ymm1, [0]
 1CC  vpand ymm0, ymm2, ymm0
 1D0  vtestps ymm0, ymm0
 1D5  je 204h
 1DB  vmulps ymm1, ymm1, [20h]
 1E3  vmovmskps edx, ymm0
 1E7  cmp edx, 0FFh
 1ED  jne 1FEh
 1F3  vmovups [r15+rax*4], ymm1
 1F9  jmp 204h
 1FE  vmaskmovps [r15+rax*4], ymm0, ymm1
 204  lea eax, [rcx+8]
 207  cmp eax, esi
 209  mov rcx, rsi
 20C  cmovl rcx, rax
 210  cmp esi, ecx
 212  jg 0AEh
 218  pop r15
 21A  pop r14
 21C  pop r13
 21E  pop r12
 220  pop rbp
 221  pop rbx
 222  vzeroupper
 225  ret
