shake_component(shake_debug_list debug_list.c)
