package dev.transom.examples.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Hosts made of namespaces, on a bridge of their own with no route to anywhere else. Each has its own network, name,
 * shared memory and processes; all share the file system. Needs root. They end with the JVM at the latest.
 */
final class Lab implements AutoCloseable {
    private static final String SUBNET = "192.0.2.";

    final Path folder;
    final String transom;

    /** Where the bridge is. It sees the processes of the other hosts, so it can start commands on them. */
    final Host login;

    private final List<Host> hosts = new ArrayList<>();
    private final Deque<Command> commands = new ArrayDeque<>();

    Lab(Path folder, int hostCount, int mtu) throws IOException, InterruptedException {
        this.folder = folder;
        transom = Installation.make(folder).toString();
        login = new Host("login", SUBNET + "100", hostCount, false);
        login.shell("ip link add bridge mtu %d type bridge; ip address add %s/24 dev bridge; ip link set bridge up"
                .formatted(mtu, login.address));
        for (int i = 0; i < hostCount; i++) {
            Host host = new Host("host" + i, addressOf(i), hostCount, true);
            login.shell("ip link add to-%s mtu %d up master bridge type veth peer name eth0 mtu %d netns %d"
                    .formatted(host.name, mtu, mtu, host.pid));
            // Trains are cut up as a network card would, so that captures and firewalls see what a cable carries.
            host.shell("ip address add %s/24 dev eth0; ip link set eth0 gso_max_segs 1 up".formatted(host.address));
            hosts.add(host);
        }
    }

    Host host(int index) {
        return hosts.get(index);
    }

    List<Host> hosts() {
        return hosts;
    }

    @Override
    public void close() {
        commands.reversed().forEach(Command::close);
    }

    private static String addressOf(int index) {
        return SUBNET + (index + 1);
    }

    private Command launch(Map<String, String> variables, List<String> words) throws IOException {
        Map<String, String> environment = new HashMap<>(Installation.environment(folder));
        environment.putAll(variables);
        commands.add(new Command(folder, environment, words));
        return commands.getLast();
    }

    final class Host {
        final String name;
        final String address;

        /** The words that run a command here. */
        final List<String> entry = new ArrayList<>(List.of("nsenter", "--net", "--mount", "--uts"));

        private final long pid;

        private Host(String name, String address, int hostCount, boolean ownProcesses)
                throws IOException, InterruptedException {
            this.name = name;
            this.address = address;
            List<String> holder = new ArrayList<>(List.of("unshare", "--net", "--mount", "--uts"));
            // While it waits for cat, the shell reaps orphans, as Slurm expects of process 1.
            if (ownProcesses) {
                holder.addAll(List.of("--pid", "--kill-child", "--mount-proc"));
            }
            holder.addAll(
                    List.of("sh", "-ec", """
                    hostname "$0"; mount --bind "$1" /etc/hosts; mount -t tmpfs tmpfs /dev/shm; ip link set lo up
                    echo ready; cat; exit
                    """, name, writeHostsFile(hostCount).toString()));
            pid = launch(Map.of(), holder).awaitOutput("ready").pid();
            entry.addAll(List.of("--target", Long.toString(pid), "--wd=" + folder));
            if (ownProcesses) {
                entry.add("--pid=/proc/" + pid + "/ns/pid_for_children");
            }
        }

        Command start(Map<String, String> variables, String... words) throws IOException {
            List<String> all = new ArrayList<>(entry);
            all.addAll(List.of(words));
            return launch(variables, all);
        }

        /** Returns the output of a script that must succeed. */
        String shell(String script) throws IOException, InterruptedException {
            return start(Map.of(), "bash", "-ec", script).finish(0);
        }

        /** Gives nftables these rules for arriving packets. */
        void filter(String rules) throws IOException, InterruptedException {
            shell("nft 'table inet lab { chain input { type filter hook input priority 0; " + rules + "; }; }'");
        }

        /** How many packets met the rule that has a counter and this comment. */
        long counted(String comment) throws IOException, InterruptedException {
            return Long.parseLong(shell("nft list ruleset | grep -F '\"" + comment + "\"' | grep -Po 'packets \\K\\d+'")
                    .strip());
        }

        /** As on Debian, a host's own name means a loopback address there. */
        private Path writeHostsFile(int hostCount) throws IOException {
            List<String> lines = new ArrayList<>(List.of("127.0.0.1 localhost", SUBNET + "100 login"));
            for (int i = 0; i < hostCount; i++) {
                lines.add((name.equals("host" + i) ? "127.0.1.1" : addressOf(i)) + " host" + i);
            }
            return Files.write(folder.resolve("hosts-of-" + name), lines);
        }
    }
}
