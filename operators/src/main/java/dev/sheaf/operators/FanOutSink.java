package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import java.util.List;
import java.util.stream.Collectors;

/** Gives each batch to several sinks, so that their input is computed once. */
public record FanOutSink<R>(List<Sink<R>> sinks) implements Sink<List<R>> {
    @Override
    public LocalSink createLocalSink() {
        List<LocalSink> localSinks = sinks.stream().map(Sink::createLocalSink).toList();
        return new LocalSink() {
            @Override
            public void accept(Batch batch) {
                for (LocalSink localSink : localSinks) {
                    localSink.accept(batch);
                }
            }

            @Override
            public void finish() {
                localSinks.forEach(LocalSink::finish);
            }
        };
    }

    @Override
    public List<R> finish() {
        return sinks.stream().map(Sink::finish).toList();
    }

    @Override
    public String describeStrategy() {
        return sinks.stream()
                .map(Sink::describeStrategy)
                .filter(description -> !description.isEmpty())
                .distinct()
                .collect(Collectors.joining(" and "));
    }
}
