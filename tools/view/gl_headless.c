#include "view/gl_headless.h"

#include "cli/messages.h"

#include <epoxy/egl.h>

constexpr int MAX_DEVICES = 16;

static bool create_device_context(EGLDeviceEXT device) {
    static const EGLint context_attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) return false;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, context_attributes);
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

/* Mesa lists its software renderer after the GPUs. */
void gl_create_headless_context(void) {
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint device_count = 0;
    if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        eglQueryDevicesEXT(MAX_DEVICES, devices, &device_count);
    for (EGLint i = 0; i < device_count; i++)
        if (create_device_context(devices[i])) return;
    cli_fail("no EGL device offers OpenGL 3.3; without a GPU, install Mesa (libegl-mesa0 and libgl1-mesa-dri)");
}
