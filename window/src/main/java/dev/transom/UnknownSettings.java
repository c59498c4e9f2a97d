package dev.transom;

import dev.transom.transport.join.Identity;
import dev.transom.transport.join.Secrets;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;

/**
 * Warns of names that look like settings and are none. It cannot refuse them: Kubernetes sets such variables for a
 * service named transom. Values stay out of the log, since one may be a secret.
 */
final class UnknownSettings {
    private static final System.Logger LOG = System.getLogger("dev.transom");
    private static final String PREFIX = "transom";

    private UnknownSettings() {}

    static void warn() {
        Set<String> properties = ownNames(System.getProperties().stringPropertyNames());
        Set<String> variables = ownNames(System.getenv().keySet());
        variables.removeAll(Identity.VARIABLES);
        variables.remove(Secrets.VARIABLE);
        for (Setting<?> setting : Setting.ALL) {
            properties.remove(setting.property());
            variables.remove(setting.variable());
        }
        if (!properties.isEmpty()) {
            LOG.log(
                    Level.WARNING,
                    "Transom ignores the system properties " + properties + ". Its own are "
                            + Setting.ALL.stream().map(Setting::property).toList());
        }
        if (!variables.isEmpty()) {
            LOG.log(
                    Level.WARNING,
                    "Transom ignores the variables " + variables + ". Its settings are "
                            + Setting.ALL.stream().map(Setting::variable).toList());
        }
    }

    private static Set<String> ownNames(Collection<String> names) {
        Set<String> own = new TreeSet<>();
        for (String name : names) {
            if (name.length() > PREFIX.length() && name.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
                own.add(name);
            }
        }
        return own;
    }
}
