/* Compiles only if jvm_interface.h agrees with jni.h and jvmti.h. */
#include "runtime/adapters/jvm/jvm_interface.h"

#include <assert.h>
#include <jvmti.h>
#include <stddef.h>

#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs), #ours)
#define SLOT(index, table, function) SAME((index) * sizeof(void *), offsetof(table, function))
#define IN_VM(index, function) SLOT(index, struct JNIInvokeInterface_, function)
#define IN_JNI(index, function) SLOT(index, struct JNINativeInterface_, function)
#define IN_JVMTI(index, function) SLOT(index, jvmtiInterface_1, function)
#define MEMBER(ours, our_member, theirs, their_member)                                             \
    SAME(offsetof(struct ours, our_member), offsetof(theirs, their_member));                       \
    SAME(sizeof(struct ours), sizeof(theirs))

IN_VM(JAVA_VM_DETACH_CURRENT_THREAD, DetachCurrentThread);
IN_VM(JAVA_VM_GET_ENV, GetEnv);
IN_VM(JAVA_VM_ATTACH_AS_DAEMON, AttachCurrentThreadAsDaemon);

IN_JNI(JNI_FIRST_FUNCTION, GetVersion);
IN_JNI(JNI_FIND_CLASS, FindClass);
IN_JNI(JNI_EXCEPTION_CLEAR, ExceptionClear);
IN_JNI(JNI_PUSH_LOCAL_FRAME, PushLocalFrame);
IN_JNI(JNI_POP_LOCAL_FRAME, PopLocalFrame);
IN_JNI(JNI_NEW_GLOBAL_REF, NewGlobalRef);
IN_JNI(JNI_DELETE_GLOBAL_REF, DeleteGlobalRef);
IN_JNI(JNI_ENSURE_LOCAL_CAPACITY, EnsureLocalCapacity);
IN_JNI(JNI_IS_SAME_OBJECT, IsSameObject);
IN_JNI(JNI_GET_OBJECT_CLASS, GetObjectClass);
IN_JNI(JNI_NEW_WEAK_GLOBAL_REF, NewWeakGlobalRef);
IN_JNI(JNI_DELETE_WEAK_GLOBAL_REF, DeleteWeakGlobalRef);
IN_JNI(JNI_GET_FIELD_ID, GetFieldID);
IN_JNI(JNI_GET_LONG_FIELD, GetLongField);
IN_JNI(JNI_NEW_BYTE_ARRAY, NewByteArray);
IN_JNI(JNI_GET_JAVA_VM, GetJavaVM);
IN_JNI(JNI_GET_ARRAY_CRITICAL, GetPrimitiveArrayCritical);
IN_JNI(JNI_RELEASE_ARRAY_CRITICAL, ReleasePrimitiveArrayCritical);
IN_JNI(JNI_GET_STRING_CRITICAL, GetStringCritical);
IN_JNI(JNI_RELEASE_STRING_CRITICAL, ReleaseStringCritical);
IN_JNI(JNI_EXCEPTION_CHECK, ExceptionCheck);

IN_JVMTI(JVMTI_SET_EVENT_NOTIFICATION_MODE, SetEventNotificationMode);
IN_JVMTI(JVMTI_GET_THREAD_INFO, GetThreadInfo);
MEMBER(java_thread, name, jvmtiThreadInfo, name);
IN_JVMTI(JVMTI_DEALLOCATE, Deallocate);
IN_JVMTI(JVMTI_GET_CLASS_SIGNATURE, GetClassSignature);
IN_JVMTI(JVMTI_GET_SOURCE_FILE_NAME, GetSourceFileName);
IN_JVMTI(JVMTI_GET_METHOD_NAME, GetMethodName);
IN_JVMTI(JVMTI_GET_METHOD_DECLARING_CLASS, GetMethodDeclaringClass);
IN_JVMTI(JVMTI_GET_LINE_NUMBER_TABLE, GetLineNumberTable);
IN_JVMTI(JVMTI_GET_ALL_STACK_TRACES, GetAllStackTraces);
IN_JVMTI(JVMTI_GET_STACK_TRACE, GetStackTrace);
IN_JVMTI(JVMTI_FORCE_GARBAGE_COLLECTION, ForceGarbageCollection);
IN_JVMTI(JVMTI_SET_JNI_FUNCTION_TABLE, SetJNIFunctionTable);
IN_JVMTI(JVMTI_GET_JNI_FUNCTION_TABLE, GetJNIFunctionTable);
IN_JVMTI(JVMTI_SET_EVENT_CALLBACKS, SetEventCallbacks);
IN_JVMTI(JVMTI_ADD_CAPABILITIES, AddCapabilities);

IN_JNI(JNI_FUNCTION_COUNT - 1, GetModule);
SAME(JAVA_JNI_VERSION, JNI_VERSION_1_8);
SAME(JAVA_JVMTI_VERSION, JVMTI_VERSION_1_2);
SAME(JAVA_EVENT_NATIVE_METHOD_BIND, JVMTI_EVENT_NATIVE_METHOD_BIND);
SLOT(JAVA_EVENT_NATIVE_METHOD_BIND - JAVA_FIRST_EVENT, jvmtiEventCallbacks, NativeMethodBind);
SAME(sizeof(struct java_capabilities), sizeof(jvmtiCapabilities));
MEMBER(java_frame, location, jvmtiFrameInfo, location);
MEMBER(java_stack, frames, jvmtiStackInfo, frame_buffer);
MEMBER(java_stack, depth, jvmtiStackInfo, frame_count);
MEMBER(java_line, line, jvmtiLineNumberEntry, line_number);
MEMBER(java_attachment, name, JavaVMAttachArgs, name);
