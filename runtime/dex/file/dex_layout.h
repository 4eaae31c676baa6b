/* Where the fields of a DEX file's fixed-size records lie, in bytes. */
#pragma once

enum {
    HEADER_VERSION = 4,
    HEADER_CHECKSUM = 8,
    HEADER_SIGNATURE = 12, /* the checksum covers everything from here */
    HEADER_FILE_SIZE = 32,
    HEADER_OWN_SIZE = 36,
    HEADER_ENDIAN_TAG = 40,
    HEADER_TABLES = 56, /* six times a count and an offset */
    HEADER_BYTES = 112,
    HEADER_CONTAINER_SIZE = 112,
    HEADER_CONTAINER_OFFSET = 116,
    HEADER_CONTAINER_BYTES = 120,

    ODEX_DEX_OFFSET = 8, /* each offset is followed by a size */
    ODEX_DEPENDENCIES_OFFSET = 16,
    ODEX_CHUNKS_OFFSET = 24,
    ODEX_CHECKSUM = 36,
    ODEX_HEADER_BYTES = 40,

    STRING_ID_BYTES = 4,
    TYPE_ID_BYTES = 4,

    PROTO_SHORTY = 0,
    PROTO_RETURN_TYPE = 4,
    PROTO_PARAMETERS = 8,
    PROTO_BYTES = 12,

    MEMBER_CLASS = 0,
    MEMBER_TYPE = 2, /* a field's type, or a method's prototype */
    MEMBER_NAME = 4,
    MEMBER_BYTES = 8,

    CLASS_SOURCE_FILE = 16,
    CLASS_DATA = 24,
    CLASS_BYTES = 32,

    CODE_REGISTERS = 0,
    CODE_ARGUMENT_REGISTERS = 2,
    CODE_TRIES = 6,
    CODE_DEBUG_INFO = 8,
    CODE_UNITS = 12,
    CODE_HEADER_BYTES = 16,

    TRY_START = 0,
    TRY_UNITS = 4,
    TRY_HANDLERS = 6,
    TRY_BYTES = 8,
};
