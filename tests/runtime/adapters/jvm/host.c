/* Embeds the VM, and keeps a string in a weak reference unless it is built with -DFIXED. */
#include <jni.h>

int main(void)
{
    JavaVM *vm;
    JNIEnv *env;
    JavaVMInitArgs options = {.version = JNI_VERSION_10};
    if (JNI_CreateJavaVM(&vm, (void **)&env, &options) != JNI_OK)
        return 2;
    jstring text = (*env)->NewStringUTF(env, "kept");
    jweak weak = (*env)->NewWeakGlobalRef(env, text);
#ifndef FIXED
    (*env)->DeleteLocalRef(env, text);
#endif
    return (*env)->IsSameObject(env, weak, NULL) || (*vm)->DestroyJavaVM(vm) != JNI_OK;
}
