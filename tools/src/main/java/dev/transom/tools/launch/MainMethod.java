package dev.transom.tools.launch;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Calls a main method as the java command would: static or not, with arguments or without. */
final class MainMethod {
    private MainMethod() {}

    /** Throws what the method throws, or {@link LaunchException} if there is none to call. */
    static void call(String className, String[] args) throws Throwable {
        Class<?> type = load(className);
        Method main = find(type);
        main.setAccessible(true);
        try {
            Object instance = Modifier.isStatic(main.getModifiers())
                    ? null
                    : constructor(type).newInstance();
            main.invoke(instance, main.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
        } catch (InvocationTargetException e) {
            throw e.getCause() == null ? e : e.getCause();
        }
    }

    private static Class<?> load(String className) {
        try {
            return Class.forName(className, true, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException e) {
            throw new LaunchException(
                    "there is no class " + className
                            + " on the class path. Check -cp, and give the name with its package and without .class",
                    e);
        }
    }

    private static Method find(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            methods.addAll(Arrays.asList(owner.getDeclaredMethods()));
        }
        // Adds the default methods of interfaces.
        methods.addAll(Arrays.asList(type.getMethods()));
        for (Class<?>[] parameters : new Class<?>[][] {{String[].class}, {}}) {
            for (Method method : methods) {
                if (method.getName().equals("main")
                        && method.getReturnType() == void.class
                        && !Modifier.isPrivate(method.getModifiers())
                        && Arrays.equals(method.getParameterTypes(), parameters)) {
                    return method;
                }
            }
        }
        throw new LaunchException(type.getName() + " has no method void main(String[] args) or void main()");
    }

    private static Constructor<?> constructor(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor;
        } catch (NoSuchMethodException e) {
            throw new LaunchException(
                    type.getName() + " needs a static main method, or a constructor without parameters", e);
        }
    }
}
