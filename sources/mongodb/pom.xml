<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.penstock</groupId>
    <artifactId>penstock-sources</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>penstock-source-mongodb</artifactId>
  <description>Copies MongoDB collections, then follows their change stream.</description>

  <dependencies>
    <dependency>
      <groupId>org.mongodb</groupId>
      <artifactId>mongodb-driver-sync</artifactId>
      <version>5.15.0</version>
    </dependency>
  </dependencies>
</project>
