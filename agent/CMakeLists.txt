# What the command shares with the agent. It has no hooks.
shake_component(shake_agent_tables options.c)
target_link_libraries(shake_agent_tables PUBLIC shake_unwind_headers)
