# shellcheck shell=bash disable=SC2034 # for the tests
# What the dump's tests need of the processor.
CODE_THAT_RETURNS_33='\xb8\x21\x00\x00\x00\xc3'
OTHER_MACHINE='\xb7' OTHER_MACHINE_NAME=AArch64
VFORK_SHOWS_ITS_CALLER=true
