  80  push rbx
  81  push rbp
  82  push r12
  84  push r13
  86  push r14
  88  push r15
  8A  vbroadcastss zmm0, [0]
  94  mov rdx, [rdi]
  97  mov r10d, edx
  9A  mov rsi, [rdi+8]
  9E  mov r8d, esi
  A1  cmp r8d, r10d
  A4  jle 20Bh
  AA  lea r13d, [r8-40h]
  AE  mov r15, [rdi+30h]
  B2  mov rax, [rdi+28h]
  B6  mov rcx, r10
  B9  cmp r13d, r10d
  BC  jl 1B2h
  C2  nop [rax+rax]
  CA  nop [rax+rax]
  D2  nop [rax+rax]
  DA  nop [rax+rax]
  E2  nop [rax+rax]
  EA  nop [rax+rax]
  F2  nop [rax+rax]
  FA  nop [rax+rax]
 100  cmp r13d, ecx
 103  mov rdx, r13
 106  cmovg rdx, rcx
 10A  movsxd rdx, edx
 10D  vmovups zmm4, [r15+rdx*4]
 114  vcmpgt_oqps k4, zmm4, [4]{1to16}
 11F  vmovups zmm3, [r15+rdx*4+40h]
 127  vcmpgt_oqps k3, zmm3, [4]{1to16}
 132  vmovups zmm2, [r15+rdx*4+80h]
 13A  vcmpgt_oqps k2, zmm2, [4]{1to16}
 145  vmovups zmm1, [r15+rdx*4+0C0h]
 14D  vcmpgt_oqps k1, zmm1, [4]{1to16}
 158  korw k5, k4, k3
 15C  korw k5, k5, k2
 160  kortestw k5, k1
 164  je 1A1h
 16A  vmulps zmm4, zmm0, zmm4
 170  vmovups [rax+rdx*4]{k4}, zmm4
 177  vmulps zmm3, zmm0, zmm3
 17D  vmovups [rax+rdx*4+40h]{k3}, zmm3
 185  vmulps zmm2, zmm0, zmm2
 18B  vmovups [rax+rdx*4+80h]{k2}, zmm2
 193  vmulps zmm1, zmm0, zmm1
 199  vmovups [rax+rdx*4+0C0h]{k1}, zmm1
 1A1  lea ecx, [rcx+40h]
 1A4  cmp ecx, r8d
 1A7  jge 20Bh
 1AD  jmp 0B9h
 1B2  mov r14, r8
 1B5  sub r14d, ecx
 1B8  vpbroadcastd zmm15, r14d
 1BE  movsxd rdx, ecx
 1C1  vpcmpnled k1, zmm15, [40h]
 1CC  vmovups zmm21{k1}{z}, [r15+rdx*4]
 1D3  vcmpgt_oqps k1{k1}, zmm21, [4]{1to16}
 1DE  kortestw k1, k1
 1E2  je 1F5h
 1E8  vmulps zmm1, zmm0, zmm21
 1EE  vmovups [rax+rdx*4]{k1}, zmm1
 1F5  lea edx, [rcx+10h]
 1F8  cmp edx, r8d
 1FB  mov rcx, r8
 1FE  cmovl rcx, rdx
 202  cmp ecx, r8d
 205  jl 0B9h
 20B  pop r15
 20D  pop r14
 20F  pop r13
 211  pop r12
 213  pop rbp
 214  pop rbx
 215  vzeroupper
 218  ret
