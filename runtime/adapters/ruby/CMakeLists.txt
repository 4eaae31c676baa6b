target_sources(shake_adapters PRIVATE
  ruby.c ruby_api.c ruby_collect.c ruby_frames.c ruby_methods.c ruby_stack.c)
