/* Asks JVMTI for a frame's class, method, file and line. */
#include "jvm_names.h"

#include <stdio.h>
#include <string.h>

static uint32_t line_at(struct java_frame frame)
{
    int32_t count;
    struct java_line *lines;
    if (frame.location < 0 || JVMTI(GET_LINE_NUMBER_TABLE, frame.method, &count, &lines) != 0)
        return 0;
    struct java_line best = {-1, 0};
    for (int32_t i = 0; i < count; i++) { /* the table need not be sorted */
        if (lines[i].start <= frame.location && lines[i].start > best.start)
            best = lines[i];
    }
    JVMTI(DEALLOCATE, lines);
    return (uint32_t)best.line;
}

/* "Lpkg/Name;" gives "pkg.Name". A hidden class has a dot and an address after its name, and a
 * lambda's also a serial number. Returns whether it is hidden. */
static bool signature_to_name(char *signature)
{
    size_t length = strcspn(signature, ".;");
    bool is_hidden = signature[length] == '.';
    const char *lambda = strstr(signature, "$$Lambda");
    if (is_hidden && lambda)
        length = (size_t)(lambda - signature) + strlen("$$Lambda");
    memmove(signature, signature + 1, length - 1);
    signature[length - 1] = 0;
    for (char *slash = signature; (slash = strchr(slash, '/'));)
        *slash = '.';
    return is_hidden;
}

static bool name_in_class(void *class, struct java_frame frame, struct managed_name *name)
{
    char *class_name = NULL, *method = NULL, *file = NULL;
    bool is_hidden = false;
    if (JVMTI(GET_CLASS_SIGNATURE, class, &class_name, NULL) == 0 &&
        JVMTI(GET_METHOD_NAME, frame.method, &method, NULL, NULL) == 0) {
        is_hidden = signature_to_name(class_name);
        snprintf(name->function, sizeof name->function, "%s.%s", class_name, method);
    }
    if (frame.location == JAVA_NATIVE_LOCATION)
        snprintf(name->file, sizeof name->file, "Native Method");
    else if (!is_hidden && JVMTI(GET_SOURCE_FILE_NAME, class, &file) == 0)
        snprintf(name->file, sizeof name->file, "%s", file);
    name->line = line_at(frame);
    JVMTI(DEALLOCATE, file);
    JVMTI(DEALLOCATE, method);
    JVMTI(DEALLOCATE, class_name);
    return !is_hidden;
}

bool jvm_name_frame(struct jni *env, struct java_frame frame, struct managed_name *name)
{
    /* In a frame of its own, the class's reference does not disturb the program's. */
    if (JNI(int, env, PUSH_LOCAL_FRAME, 1) != 0)
        return false;
    void *class;
    bool is_shown = JVMTI(GET_METHOD_DECLARING_CLASS, frame.method, &class) == 0 &&
                    name_in_class(class, frame, name);
    JNI(void *, env, POP_LOCAL_FRAME, NULL);
    return is_shown;
}

void jvm_name_class_of(struct jni *env, void *object, char *name, size_t size)
{
    if (JNI(int, env, PUSH_LOCAL_FRAME, 1) != 0)
        return;
    char *signature;
    void *class = JNI(void *, env, GET_OBJECT_CLASS, object);
    if (JVMTI(GET_CLASS_SIGNATURE, class, &signature, NULL) == 0) {
        if (*signature == 'L') /* an array is left as Class.getName has it */
            signature_to_name(signature);
        snprintf(name, size, "%s", signature);
        JVMTI(DEALLOCATE, signature);
    }
    JNI(void *, env, POP_LOCAL_FRAME, NULL);
}
