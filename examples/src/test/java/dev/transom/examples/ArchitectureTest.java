package dev.transom.examples;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Rules for the whole project. They live here because the last module is the one that sees all the others. */
class ArchitectureTest {
    private static final JavaClasses PROJECT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.transom");

    @Test
    void eachLayerUsesOnlyThoseBelowItAndProgramsUseOnlyThePublicApi() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("codec")
                .definedBy("dev.transom.codec..")
                .layer("transport")
                .definedBy("dev.transom.transport..")
                .layer("window")
                .definedBy("dev.transom")
                .layer("io")
                .definedBy("dev.transom.io")
                .layer("tools")
                .definedBy("dev.transom.tools..")
                .layer("examples")
                .definedBy("dev.transom.examples..")
                .whereLayer("codec")
                .mayNotAccessAnyLayer()
                .whereLayer("transport")
                .mayOnlyAccessLayers("codec")
                .whereLayer("window")
                .mayOnlyAccessLayers("codec", "transport")
                .whereLayer("io")
                .mayOnlyAccessLayers("window")
                .whereLayer("tools")
                .mayOnlyAccessLayers("window")
                .whereLayer("examples")
                .mayOnlyAccessLayers("window", "io")
                .ensureAllClassesAreContainedInArchitecture()
                .check(PROJECT);
    }

    @Test
    void onlyOnePackageKnowsAeron() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.transom.transport.aeron")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.aeron..")
                .check(PROJECT);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(PROJECT);
    }

    @Test
    void nothingUsesUnsafe() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("(sun|jdk\\.internal)\\..*|org\\.agrona\\.UnsafeApi")
                .check(PROJECT);
    }

    @Test
    void theLibraryNeverEndsTheJvm() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.transom.tools..", "dev.transom.examples..")
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .check(PROJECT);
    }
}
