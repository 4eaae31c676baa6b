target_sources(shake_adapters PRIVATE
  python.c python_frames.c python_heap.c python_names.c python_runtime.c
  python_trigger_by_count.c python_trigger_by_pending_call.c)
