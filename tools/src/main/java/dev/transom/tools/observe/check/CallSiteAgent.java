package dev.transom.tools.observe.check;

import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.transom.tools.observe.CallSites;
import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.jar.Attributes.Name;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes the program {@link CallSites#announce announce} the line of each transfer, which saves a walk of the stack for
 * every one. A class that this leaves alone is still checked, only more slowly.
 */
public final class CallSiteAgent implements ClassFileTransformer {
    private static final String WINDOW = "dev/transom/Window";
    private static final Pattern OWN_CLASS = Pattern.compile("dev/transom/[^/]*");
    private static final Pattern TRANSFER = Pattern.compile("(put|get|accumulate|compareAndExchange|signal).*");

    private CallSiteAgent() {}

    public static void premain(@Nullable String options, Instrumentation instrumentation) {
        instrumentation.addTransformer(new CallSiteAgent());
    }

    /** The jar holds only a manifest, since this class is on every rank's class path. */
    static Path writeJar(Path directory) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", CallSiteAgent.class.getName());
        Path jar = directory.resolve("call-sites.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return jar;
    }

    /** The JVM ignores what this throws, and loads the class as it was. */
    @Override
    public byte @Nullable [] transform(
            Module module,
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        // Other classes may not be able to see CallSites.
        if (!module.equals(CallSites.class.getModule())
                || name == null
                || OWN_CLASS.matcher(name).matches()) {
            return null;
        }
        ClassModel type = ClassFile.of().parse(bytes);
        if (!usesWindow(type)) {
            return null;
        }
        ClassHierarchyResolver hierarchy =
                ClassHierarchyResolver.defaultResolver().orElse(ClassHierarchyResolver.ofResourceParsing(loader));
        return ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(hierarchy))
                .transformClass(type, (builder, element) -> {
                    if (element instanceof MethodModel method) {
                        builder.transformMethod(method, MethodTransform.transformingCode(new Announcer(type, method)));
                    } else {
                        builder.with(element);
                    }
                });
    }

    private static boolean usesWindow(ClassModel type) {
        for (PoolEntry entry : type.constantPool()) {
            if (entry instanceof ClassEntry used && used.name().equalsString(WINDOW)) {
                return true;
            }
        }
        return false;
    }

    private static final class Announcer implements CodeTransform {
        private final ClassModel type;
        private final MethodModel method;
        private int line = -1;

        Announcer(ClassModel type, MethodModel method) {
            this.type = type;
            this.method = method;
        }

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            if (element instanceof LineNumber number) {
                line = number.line();
            } else if (element instanceof InvokeInstruction call
                    && call.owner().name().equalsString(WINDOW)
                    && !call.name().equalsString("getClass")
                    && TRANSFER.matcher(call.name()).matches()) {
                code.ldc(code.constantPool().stringEntry(site()))
                        .invokestatic(
                                ClassDesc.of(CallSites.class.getName()),
                                "announce",
                                MethodTypeDesc.of(CD_void, CD_String));
            }
            code.with(element);
        }

        private String site() {
            String file = type.findAttribute(Attributes.sourceFile())
                    .map(source -> source.sourceFile().stringValue())
                    .orElse(null);
            String className = type.thisClass().asInternalName().replace('/', '.');
            return CallSites.describe(className, method.methodName().stringValue(), file, line);
        }
    }
}
