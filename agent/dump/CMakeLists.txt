# What `stackshake dump` shares with the agent. It has no hooks.
shake_component(shake_snapshot buffer.c dump_protocol.c snapshot.c snapshot_print.c)
target_link_libraries(shake_snapshot PUBLIC shake_unwind PRIVATE shake_xxhash)

# Objects and not an archive, since nothing refers to the wrappers.
add_library(shake_dump OBJECT
  call_deadline.c crash.c daemon.c dispositions.c dump.c launches.c listening_mark.c mutex_wait.c
  naming.c output.c own_process.c reading.c self_read.c signal_stack.c standard_error.c survey.c
  task.c x86_64/bare_thread.c x86_64/call_number.c x86_64/interrupted_call.c x86_64/leave_handler.S)
shake_product(shake_dump)
target_include_directories(shake_dump PUBLIC . PRIVATE x86_64)
# In any build, the wrappers need tail calls and the handlers need small frames.
target_compile_options(shake_dump PRIVATE -O2)
target_link_libraries(shake_dump PRIVATE shake_snapshot shake_adapters shake_agent_tables)
