target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()

define protected amdgpu_kernel void @"__omp_offloading_worked_loop_vec_mult_l6"(ptr addrspace(1) noalias readonly %buffer0, ptr addrspace(1) noalias readonly %buffer1, ptr addrspace(1) noalias %buffer2, i64 %argument0, i64 %argument1, i64 %teams) #0 {
entry:
  %variable0 = alloca i32, addrspace(5)
  store i32 zeroinitializer, ptr addrspace(5) %variable0
  %v0 = bitcast i32 768 to i32
  %v1 = bitcast i64 256 to i64
  %v2 = bitcast i64 512 to i64
  %v3 = bitcast i64 768 to i64
  %v4 = bitcast i32 256 to i32
  %v5 = bitcast i32 10 to i32
  %v6 = bitcast i32 2 to i32
  %v7 = bitcast i64 %argument0 to i64
  %v8 = bitcast i64 %argument1 to i64
  %v9 = trunc i64 %v8 to i32
  %v10 = call i32 @llvm.amdgcn.workgroup.id.x()
  %v11 = trunc i64 %teams to i32
  %v12 = call i32 @llvm.amdgcn.workitem.id.x()
  %v13 = shl i32 %v10, %v5
  %v14 = add i32 %v12, %v13
  %v15 = shl i32 %v11, %v5
  store i32 %v14, ptr addrspace(5) %variable0
  %v16 = add i32 %v14, %v0
  %v17 = icmp ult i32 %v16, %v9
  br i1 %v17, label %then1, label %else1
then1:
  br label %loop0
loop0:
  %v18 = load i32, ptr addrspace(5) %variable0
  %v19 = zext i32 %v18 to i64
  %v20 = add i64 %v7, %v19
  %t2 = zext i32 %v6 to i64
  %v21 = shl i64 %v20, %t2
  %t3 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v21
  %t4 = bitcast ptr addrspace(1) %t3 to ptr addrspace(1)
  %v22 = load float, ptr addrspace(1) %t4, align 4
  %t5 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v21
  %t6 = bitcast ptr addrspace(1) %t5 to ptr addrspace(1)
  %v23 = load float, ptr addrspace(1) %t6, align 4
  %v24 = fmul float %v22, %v23
  %t7 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v21
  %t8 = bitcast ptr addrspace(1) %t7 to ptr addrspace(1)
  store float %v24, ptr addrspace(1) %t8, align 4
  %v25 = add i64 %v19, %v1
  %v26 = add i64 %v7, %v25
  %t9 = zext i32 %v6 to i64
  %v27 = shl i64 %v26, %t9
  %t10 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v27
  %t11 = bitcast ptr addrspace(1) %t10 to ptr addrspace(1)
  %v28 = load float, ptr addrspace(1) %t11, align 4
  %t12 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v27
  %t13 = bitcast ptr addrspace(1) %t12 to ptr addrspace(1)
  %v29 = load float, ptr addrspace(1) %t13, align 4
  %v30 = fmul float %v28, %v29
  %t14 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v27
  %t15 = bitcast ptr addrspace(1) %t14 to ptr addrspace(1)
  store float %v30, ptr addrspace(1) %t15, align 4
  %v31 = add i64 %v19, %v2
  %v32 = add i64 %v7, %v31
  %t16 = zext i32 %v6 to i64
  %v33 = shl i64 %v32, %t16
  %t17 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v33
  %t18 = bitcast ptr addrspace(1) %t17 to ptr addrspace(1)
  %v34 = load float, ptr addrspace(1) %t18, align 4
  %t19 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v33
  %t20 = bitcast ptr addrspace(1) %t19 to ptr addrspace(1)
  %v35 = load float, ptr addrspace(1) %t20, align 4
  %v36 = fmul float %v34, %v35
  %t21 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v33
  %t22 = bitcast ptr addrspace(1) %t21 to ptr addrspace(1)
  store float %v36, ptr addrspace(1) %t22, align 4
  %v37 = add i64 %v19, %v3
  %v38 = add i64 %v7, %v37
  %t23 = zext i32 %v6 to i64
  %v39 = shl i64 %v38, %t23
  %t24 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v39
  %t25 = bitcast ptr addrspace(1) %t24 to ptr addrspace(1)
  %v40 = load float, ptr addrspace(1) %t25, align 4
  %t26 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v39
  %t27 = bitcast ptr addrspace(1) %t26 to ptr addrspace(1)
  %v41 = load float, ptr addrspace(1) %t27, align 4
  %v42 = fmul float %v40, %v41
  %t28 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v39
  %t29 = bitcast ptr addrspace(1) %t28 to ptr addrspace(1)
  store float %v42, ptr addrspace(1) %t29, align 4
  %v43 = add i32 %v15, %v18
  store i32 %v43, ptr addrspace(5) %variable0
  %v44 = add i32 %v43, %v0
  %v45 = icmp ult i32 %v44, %v9
  %v46 = xor i1 %v45, -1
  br i1 %v46, label %then30, label %else30
then30:
  br label %exit0
else30:
  br label %join30
join30:
  br label %loop0
exit0:
  br label %join1
else1:
  br label %join1
join1:
  %v47 = load i32, ptr addrspace(5) %variable0
  %v48 = icmp ult i32 %v47, %v9
  br i1 %v48, label %then31, label %else31
then31:
  br label %loop1
loop1:
  %v49 = load i32, ptr addrspace(5) %variable0
  %v50 = zext i32 %v49 to i64
  %v51 = add i64 %v7, %v50
  %t32 = zext i32 %v6 to i64
  %v52 = shl i64 %v51, %t32
  %t33 = getelementptr i8, ptr addrspace(1) %buffer0, i64 %v52
  %t34 = bitcast ptr addrspace(1) %t33 to ptr addrspace(1)
  %v53 = load float, ptr addrspace(1) %t34, align 4
  %t35 = getelementptr i8, ptr addrspace(1) %buffer1, i64 %v52
  %t36 = bitcast ptr addrspace(1) %t35 to ptr addrspace(1)
  %v54 = load float, ptr addrspace(1) %t36, align 4
  %v55 = fmul float %v53, %v54
  %t37 = getelementptr i8, ptr addrspace(1) %buffer2, i64 %v52
  %t38 = bitcast ptr addrspace(1) %t37 to ptr addrspace(1)
  store float %v55, ptr addrspace(1) %t38, align 4
  %v56 = add i32 %v49, %v4
  store i32 %v56, ptr addrspace(5) %variable0
  %v57 = icmp ult i32 %v56, %v9
  %v58 = xor i1 %v57, -1
  br i1 %v58, label %then39, label %else39
then39:
  br label %exit1
else39:
  br label %join39
join39:
  br label %loop1
exit1:
  br label %join31
else31:
  br label %join31
join31:
  ret void
}

attributes #0 = {
  convergent nounwind
  "amdgpu-flat-work-group-size"="256,256" "uniform-work-group-size"="true"
  "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="ieee,ieee"
}

!0 = !{}
