; AMDGPU's intrinsics and the stand-in's checks, for the CPU. Each takes its line in the module
; first.

%Machine = type { i32, i32, ptr, ptr, ptr, ptr }
@machine = internal global ptr null

define internal i32 @amdgcn.workitem.id.x(i32 %site) alwaysinline {
  %machine = load ptr, ptr @machine
  %thread = load i32, ptr %machine
  ret i32 %thread
}

define internal i32 @amdgcn.workgroup.id.x(i32 %site) alwaysinline {
  %machine = load ptr, ptr @machine
  %field = getelementptr %Machine, ptr %machine, i32 0, i32 1
  %team = load i32, ptr %field
  ret i32 %team
}

define internal void @check.access(i32 %site, ptr %address, i64 %len) noinline {
  %machine = load ptr, ptr @machine
  %field = getelementptr %Machine, ptr %machine, i32 0, i32 2
  %access = load ptr, ptr %field
  tail call void %access(ptr %machine, ptr %address, i64 %len)
  ret void
}

define internal void @check.index(i32 %site, i32 %index, i32 %len) noinline {
  %inside = icmp ult i32 %index, %len
  br i1 %inside, label %done, label %bad
bad:
  %machine = load ptr, ptr @machine
  %field = getelementptr %Machine, ptr %machine, i32 0, i32 3
  %bad_index = load ptr, ptr %field
  call void %bad_index(ptr %machine, i32 %index, i32 %len)
  br label %done
done:
  ret void
}

define internal void @amdgcn.s.barrier(i32 %site) noinline {
  %machine = load ptr, ptr @machine
  %field = getelementptr %Machine, ptr %machine, i32 0, i32 4
  %barrier = load ptr, ptr %field
  tail call void %barrier(ptr %machine, i32 %site)
  ret void
}

define internal i32 @amdgcn.ds.bpermute(i32 %site, i32 %address, i32 %value) noinline {
  %machine = load ptr, ptr @machine
  %field = getelementptr %Machine, ptr %machine, i32 0, i32 5
  %permute = load ptr, ptr %field
  %reply = tail call i32 %permute(ptr %machine, i32 %site, i32 %address, i32 %value)
  ret i32 %reply
}

; Like v_sqrt_f32, it takes a subnormal for zero.
define internal float @amdgcn.sqrt.f32(i32 %site, float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %is_subnormal = fcmp olt float %size, 0x3810000000000000
  %zero = fmul float %x, 0.0
  %flushed = select i1 %is_subnormal, float %zero, float %x
  %root = call float @llvm.sqrt.f32(float %flushed)
  ret float %root
}

; Like v_sqrt_f64, it leaves the last 29 bits wrong.
define internal double @amdgcn.sqrt.f64(i32 %site, double %x) {
  %exact = call double @llvm.sqrt.f64(double %x)
  %bits = bitcast double %exact to i64
  %short = and i64 %bits, -536870912
  %root = bitcast i64 %short to double
  ret double %root
}
