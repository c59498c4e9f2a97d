<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.transom</groupId>
    <artifactId>transom-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>transom-io</artifactId>
  <name>Transom I/O</name>
  <description>Parallel file I/O, an optional layer on windows</description>

  <properties>
    <module.name>dev.transom.io</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.transom</groupId>
      <artifactId>transom-window</artifactId>
    </dependency>
  </dependencies>
</project>
