target_sources(shake_adapters PRIVATE r.c r_collect.c r_frames.c r_source.c)
