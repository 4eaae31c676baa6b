# shellcheck shell=bash disable=SC2034 # for the tests
# What the dump's tests need of the processor.
CODE_THAT_RETURNS_33='\x5f\x24\x03\xd5\x20\x04\x80\x52\xc0\x03\x5f\xd6'
OTHER_MACHINE='\x3e' OTHER_MACHINE_NAME=x86-64
VFORK_SHOWS_ITS_CALLER=false # that stays in x30, and the thread takes no signal
