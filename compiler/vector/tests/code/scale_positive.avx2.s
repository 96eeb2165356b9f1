  80  push rbx
  81  push rbp
  82  push r12
  84  push r13
  86  push r14
  88  push r15
  8A  vmovups ymm0, [0]
  92  mov rdx, [rdi]
  95  mov r10d, edx
  98  mov rsi, [rdi+8]
  9C  mov r8d, esi
  9F  cmp r8d, r10d
  A2  jle 20Ch
  A8  lea r13d, [r8-20h]
  AC  mov r15, [rdi+30h]
  B0  mov rax, [rdi+28h]
  B4  mov rcx, r10
  B7  cmp r13d, r10d
  BA  jl 19Bh
  C0  cmp r13d, ecx
  C3  mov rdx, r13
  C6  cmovg rdx, rcx
  CA  movsxd rdx, edx
  CD  vmovups ymm5, [r15+rdx*4]
  D3  vcmpgt_oqps ymm1, ymm5, [20h]
  DC  vmovups ymm6, [r15+rdx*4+20h]
  E3  vcmpgt_oqps ymm2, ymm6, [20h]
  EC  vmovups ymm8, [r15+rdx*4+40h]
  F3  vcmpgt_oqps ymm3, ymm8, [20h]
  FC  vmovups ymm10, [r15+rdx*4+60h]
 103  vcmpgt_oqps ymm4, ymm10, [20h]
 10C  vorps ymm7, ymm1, ymm2
 110  vorps ymm7, ymm7, ymm3
 114  vorps ymm7, ymm7, ymm4
 118  vtestps ymm7, ymm7
 11D  je 18Ah
 123  vmulps ymm9, ymm0, ymm5
 127  vmulps ymm7, ymm0, ymm6
 12B  vmulps ymm6, ymm0, ymm8
 130  vmulps ymm5, ymm0, ymm10
 135  vandps ymm8, ymm1, ymm2
 139  vandps ymm8, ymm8, ymm3
 13D  vandps ymm8, ymm8, ymm4
 141  vmovmskps r9d, ymm8
 146  cmp r9d, 0FFh
 14D  jne 16Fh
 153  vmovups [rax+rdx*4], ymm9
 158  vmovups [rax+rdx*4+20h], ymm7
 15E  vmovups [rax+rdx*4+40h], ymm6
 164  vmovups [rax+rdx*4+60h], ymm5
 16A  jmp 18Ah
 16F  vmaskmovps [rax+rdx*4], ymm1, ymm9
 175  vmaskmovps [rax+rdx*4+20h], ymm2, ymm7
 17C  vmaskmovps [rax+rdx*4+40h], ymm3, ymm6
 183  vmaskmovps [rax+rdx*4+60h], ymm4, ymm5
 18A  lea ecx, [rcx+20h]
 18D  cmp ecx, r8d
 190  jge 20Ch
 196  jmp 0B7h
 19B  mov rdx, r8
 19E  sub edx, ecx
 1A0  vmovd xmm1, edx
 1A4  vbroadcastss ymm1, xmm1
 1A9  movsxd rdx, ecx
 1AC  vpcmpgtd ymm1, ymm1, [40h]
 1B4  vmaskmovps ymm2, ymm1, [r15+rdx*4]
 1BA  vcmpgt_oqps ymm3, ymm2, [20h]
 1C3  vpand ymm1, ymm3, ymm1
 1C7  vtestps ymm1, ymm1
 1CC  je 1F6h
 1D2  vmulps ymm2, ymm0, ymm2
 1D6  vmovmskps ebx, ymm1
 1DA  cmp ebx, 0FFh
 1E0  jne 1F0h
 1E6  vmovups [rax+rdx*4], ymm2
 1EB  jmp 1F6h
 1F0  vmaskmovps [rax+rdx*4], ymm1, ymm2
 1F6  lea edx, [rcx+8]
 1F9  cmp edx, r8d
 1FC  mov rcx, r8
 1FF  cmovl rcx, rdx
 203  cmp ecx, r8d
 206  jl 0B7h
 20C  pop r15
 20E  pop r14
 210  pop r13
 212  pop r12
 214  pop rbp
 215  pop rbx
 216  vzeroupper
 219  ret
