<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>column-census</artifactId>
  <version>1.0</version>
  <description>A tool that embeds Sheaf to describe every column of some Parquet files</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>25</maven.compiler.release>
    <main>example.Census</main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sheaf</groupId>
      <artifactId>sheaf-engine</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <dependencyConvergence/>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <argument>--add-modules=jdk.incubator.vector</argument>
            <argument>--enable-native-access=ALL-UNNAMED</argument>
            <!-- These two are for Arrow's allocator alone. -->
            <argument>--add-opens=java.base/java.nio=ALL-UNNAMED</argument>
            <argument>--sun-misc-unsafe-memory-access=allow</argument>
            <argument>-classpath</argument>
            <classpath/>
            <argument>${main}</argument>
            <argument>${files}</argument>
          </arguments>
        </configuration>
        <executions>
          <!-- The same program, with every jar on the module path. -->
          <execution>
            <id>module-path</id>
            <configuration>
              <arguments combine.self="override">
                <argument>--add-modules=jdk.incubator.vector</argument>
                <!-- A short run would otherwise never load the vector loops. -->
                <argument>-Dsheaf.simd=128</argument>
                <argument>--enable-native-access=dev.sheaf.columnar,aircompressor.v3,com.github.luben.zstd_jni</argument>
                <argument>--add-opens=java.base/java.nio=org.apache.arrow.memory.core</argument>
                <argument>--sun-misc-unsafe-memory-access=allow</argument>
                <argument>-Dslf4j.internal.verbosity=ERROR</argument>
                <argument>--module-path</argument>
                <modulepath/>
                <argument>--module</argument>
                <argument>example/${main}</argument>
                <argument>${files}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
