<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.transom</groupId>
    <artifactId>transom-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>transom-stress</artifactId>
  <name>Transom stress</name>
  <description>jcstress tests of the atomics, and a benchmark of the rank directory</description>

  <properties>
    <module.name>dev.transom.stress</module.name>
    <jcstress.version>0.16</jcstress.version>
    <!-- One JVM configuration, for a short run. Leave the flags out for all that jcstress knows. -->
    <jcstress.options>-jvmArgs -XX:+UseSerialGC -sc false -f 1 -fsm 1 -iters 3 -time 1000</jcstress.options>
    <exec.skip>true</exec.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.transom</groupId>
      <artifactId>transom-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.transom</groupId>
      <artifactId>transom-window</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <version>${jcstress.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <!-- What jcstress generates would not pass the linter. -->
        <configuration combine.self="override">
          <failOnWarning>false</failOnWarning>
          <proc>full</proc>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>java</executable>
              <workingDirectory>${project.build.directory}</workingDirectory>
              <commandlineArgs>${agrona.opens} -classpath %classpath ${stress.program}</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>atomics</id>
      <activation>
        <property>
          <name>stress</name>
          <value>atomics</value>
        </property>
      </activation>
      <properties>
        <exec.skip>false</exec.skip>
        <stress.program>org.openjdk.jcstress.Main -v -jvmArgsPrepend ${agrona.opens} ${jcstress.options}</stress.program>
      </properties>
    </profile>
    <profile>
      <id>directory</id>
      <activation>
        <property>
          <name>stress</name>
          <value>directory</value>
        </property>
      </activation>
      <properties>
        <exec.skip>false</exec.skip>
        <stress.program>-XX:+UseSerialGC -XX:MarkSweepDeadRatio=0 -Xms512m dev.transom.stress.DirectoryBenchmark</stress.program>
      </properties>
    </profile>
  </profiles>
</project>
