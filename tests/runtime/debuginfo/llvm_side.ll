; For lli: LLVM's generated code calls ours, which calls LLVM's again.
declare void @mixed_stack_call(void ()*)
declare void @mixed_stack_print()

define void @llvm_inner() noinline uwtable {
  call void @mixed_stack_print()
  ret void
}

define void @llvm_outer() noinline uwtable {
  call void @mixed_stack_call(void ()* @llvm_inner)
  ret void
}

define i32 @main() uwtable {
  call void @llvm_outer()
  ret i32 0
}
