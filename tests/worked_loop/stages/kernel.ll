target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()

define protected amdgpu_kernel void @"__omp_offloading_worked_loop_vec_mult_l6"(ptr addrspace(1) noalias readonly %buffer0, ptr addrspace(1) noalias readonly %buffer1, ptr addrspace(1) noalias %buffer2, i64 %argument0, i64 %argument1, i64 %teams) #0 {
entry:
  %variable0 = alloca i32, addrspace(5)
  store i32 zeroinitializer, ptr addrspace(5) %variable0
  %v0 = bitcast i32 768 to i32
  %v1 = bitcast i32 256 to i32
  %v2 = bitcast i32 10 to i32
  %v3 = bitcast i32 2 to i32
  %v4 = bitcast i64 1024 to i64
  %v5 = bitcast i64 2048 to i64
  %v6 = bitcast i64 3072 to i64
  %v7 = bitcast i64 %argument0 to i64
  %v8 = bitcast i64 %argument1 to i64
  %v9 = trunc i64 %v7 to i32
  %v10 = trunc i64 %v8 to i32
  %v11 = call i32 @llvm.amdgcn.workgroup.id.x()
  %v12 = trunc i64 %teams to i32
  %v13 = call i32 @llvm.amdgcn.workitem.id.x()
  %v14 = shl i32 %v11, %v2
  %v15 = add i32 %v13, %v14
  %v16 = shl i32 %v12, %v2
  store i32 %v15, ptr addrspace(5) %variable0
  %v17 = add i32 %v15, %v0
  %v18 = icmp ult i32 %v17, %v10
  br i1 %v18, label %then1, label %else1
then1:
  br label %loop0
loop0:
  %v19 = load i32, ptr addrspace(5) %variable0
  %v20 = add i32 %v9, %v19
  %v21 = zext i32 %v20 to i64
  %t2 = zext i32 %v3 to i64
  %v22 = shl i64 %v21, %t2
  %t3 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v22
  %t4 = bitcast ptr addrspace(1) %t3 to ptr addrspace(1)
  %v23 = load float, ptr addrspace(1) %t4, align 4
  %t5 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v22
  %t6 = bitcast ptr addrspace(1) %t5 to ptr addrspace(1)
  %v24 = load float, ptr addrspace(1) %t6, align 4
  %v25 = fmul float %v23, %v24
  %t7 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v22
  %t8 = bitcast ptr addrspace(1) %t7 to ptr addrspace(1)
  store float %v25, ptr addrspace(1) %t8, align 4
  %v26 = add i64 %v22, %v4
  %t9 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v26
  %t10 = bitcast ptr addrspace(1) %t9 to ptr addrspace(1)
  %v27 = load float, ptr addrspace(1) %t10, align 4
  %t11 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v26
  %t12 = bitcast ptr addrspace(1) %t11 to ptr addrspace(1)
  %v28 = load float, ptr addrspace(1) %t12, align 4
  %v29 = fmul float %v27, %v28
  %t13 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v26
  %t14 = bitcast ptr addrspace(1) %t13 to ptr addrspace(1)
  store float %v29, ptr addrspace(1) %t14, align 4
  %v30 = add i64 %v22, %v5
  %t15 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v30
  %t16 = bitcast ptr addrspace(1) %t15 to ptr addrspace(1)
  %v31 = load float, ptr addrspace(1) %t16, align 4
  %t17 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v30
  %t18 = bitcast ptr addrspace(1) %t17 to ptr addrspace(1)
  %v32 = load float, ptr addrspace(1) %t18, align 4
  %v33 = fmul float %v31, %v32
  %t19 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v30
  %t20 = bitcast ptr addrspace(1) %t19 to ptr addrspace(1)
  store float %v33, ptr addrspace(1) %t20, align 4
  %v34 = add i64 %v22, %v6
  %t21 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v34
  %t22 = bitcast ptr addrspace(1) %t21 to ptr addrspace(1)
  %v35 = load float, ptr addrspace(1) %t22, align 4
  %t23 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v34
  %t24 = bitcast ptr addrspace(1) %t23 to ptr addrspace(1)
  %v36 = load float, ptr addrspace(1) %t24, align 4
  %v37 = fmul float %v35, %v36
  %t25 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v34
  %t26 = bitcast ptr addrspace(1) %t25 to ptr addrspace(1)
  store float %v37, ptr addrspace(1) %t26, align 4
  %v38 = add i32 %v16, %v19
  store i32 %v38, ptr addrspace(5) %variable0
  %v39 = add i32 %v38, %v0
  %v40 = icmp ult i32 %v39, %v10
  %v41 = xor i1 %v40, -1
  br i1 %v41, label %then27, label %else27
then27:
  br label %exit0
else27:
  br label %join27
join27:
  br label %loop0
exit0:
  br label %join1
else1:
  br label %join1
join1:
  %v42 = load i32, ptr addrspace(5) %variable0
  %v43 = icmp ult i32 %v42, %v10
  br i1 %v43, label %then28, label %else28
then28:
  br label %loop1
loop1:
  %v44 = load i32, ptr addrspace(5) %variable0
  %v45 = add i32 %v9, %v44
  %v46 = zext i32 %v45 to i64
  %t29 = zext i32 %v3 to i64
  %v47 = shl i64 %v46, %t29
  %t30 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v47
  %t31 = bitcast ptr addrspace(1) %t30 to ptr addrspace(1)
  %v48 = load float, ptr addrspace(1) %t31, align 4
  %t32 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v47
  %t33 = bitcast ptr addrspace(1) %t32 to ptr addrspace(1)
  %v49 = load float, ptr addrspace(1) %t33, align 4
  %v50 = fmul float %v48, %v49
  %t34 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v47
  %t35 = bitcast ptr addrspace(1) %t34 to ptr addrspace(1)
  store float %v50, ptr addrspace(1) %t35, align 4
  %v51 = add i32 %v44, %v1
  store i32 %v51, ptr addrspace(5) %variable0
  %v52 = icmp ult i32 %v51, %v10
  %v53 = xor i1 %v52, -1
  br i1 %v53, label %then36, label %else36
then36:
  br label %exit1
else36:
  br label %join36
join36:
  br label %loop1
exit1:
  br label %join28
else28:
  br label %join28
join28:
  ret void
}

attributes #0 = {
  convergent nounwind
  "amdgpu-flat-work-group-size"="256,256" "uniform-work-group-size"="true"
  "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="ieee,ieee"
}

!0 = !{}
