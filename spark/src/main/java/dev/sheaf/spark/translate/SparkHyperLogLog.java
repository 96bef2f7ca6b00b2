package dev.sheaf.spark.translate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.aggregate.Accumulator;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateFunction;
import dev.sheaf.expression.aggregate.StateVector;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.spark.convert.BatchRowAdapter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.util.HyperLogLogPlusPlusHelper;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Builds the buffer of Spark's {@code approx_count_distinct}, the registers of HyperLogLog++ (Heule, Nunkesser and Hall),
 * as a struct of words. A word holds ten registers of 6 bits, starting at its lowest bit.
 *
 * @param mergesBuffers whether the arguments are the words of a buffer instead of one hash
 */
record SparkHyperLogLog(int wordCount, boolean mergesBuffers)
        implements AggregateFunction.PrimitiveAggregate, Accumulator {
    /** The buffer's size for 4,096 registers, which a {@code relativeSD} of 0.0173 needs. Each word is a column. */
    static final int MAX_WORD_COUNT = 410;

    private static final int REGISTER_BITS = 6;
    private static final int REGISTERS_PER_WORD = 10;
    private static final long REGISTER_MASK = (1 << REGISTER_BITS) - 1;

    AggregateCall createCall(List<? extends Expr> arguments) {
        return new AggregateCall(
                this,
                List.copyOf(arguments),
                new Type.Struct(IntStream.range(0, wordCount)
                        .mapToObj(word -> new Field("word" + word, Type.Primitive.BIGINT))
                        .toList()));
    }

    /** Spark's estimate for the {@code words} of a buffer. */
    static Expr createEstimate(double relativeDeviation, List<Expr> words) {
        return BuiltinScalarFunction.createCall(
                "spark_hll_estimate", FunctionProperties.INFALLIBLE, words, Type.Primitive.BIGINT, _ -> {
                    HyperLogLogPlusPlusHelper estimator = new HyperLogLogPlusPlusHelper(relativeDeviation);
                    BatchRowAdapter buffers = new BatchRowAdapter(Collections.nCopies(words.size(), DataTypes.LongType)
                            .toArray(DataType[]::new));
                    return (arguments, rowCount, validityAddress, arena) -> {
                        buffers.setColumns(arguments);
                        long estimatesAddress = arena.allocate(8L * rowCount);
                        for (int row = 0; row < rowCount; row++) {
                            Memory.setLong(estimatesAddress, row, estimator.query(buffers.getRow(row), 0));
                        }
                        return new Column.Flat(PhysicalType.I64, estimatesAddress, validityAddress);
                    };
                });
    }

    @Override
    public String name() {
        return "spark_approx_count_distinct";
    }

    @Override
    public Accumulator createAccumulator(AggregateCall call) {
        return this;
    }

    @Override
    public int getStateBytes() {
        return Long.BYTES * wordCount;
    }

    @Override
    public void update(
            StateVector states,
            long groupIdsAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        if (!mergesBuffers) {
            addHashes(states, groupIdsAddress, arguments.getFirst().valuesAddress(), rowCount);
            return;
        }
        for (int word = 0; word < wordCount; word++) {
            long wordsAddress = arguments.get(word).valuesAddress();
            for (int row = 0; row < rowCount; row++) {
                mergeWord(
                        states.getAddress(Memory.getInt(groupIdsAddress, row)),
                        word,
                        Memory.getLong(wordsAddress, row));
            }
        }
    }

    /** The leading bits of a hash select a register, which keeps the highest position of the first 1 among the others. */
    private void addHashes(StateVector states, long groupIdsAddress, long hashesAddress, int rowCount) {
        int indexBits = Integer.numberOfTrailingZeros(Integer.highestOneBit(wordCount * REGISTERS_PER_WORD));
        for (int row = 0; row < rowCount; row++) {
            long stateAddress = states.getAddress(Memory.getInt(groupIdsAddress, row));
            long hash = Memory.getLong(hashesAddress, row);
            int register = (int) (hash >>> (Long.SIZE - indexBits));
            long rank = Math.min(Long.numberOfLeadingZeros(hash << indexBits), Long.SIZE - indexBits) + 1L;
            int shift = REGISTER_BITS * (register % REGISTERS_PER_WORD);
            long word = Memory.getLong(stateAddress, register / REGISTERS_PER_WORD);
            long increase = rank - (word >>> shift & REGISTER_MASK);
            if (increase > 0) {
                Memory.setLong(stateAddress, register / REGISTERS_PER_WORD, word + (increase << shift));
            }
        }
    }

    private static void mergeWord(long stateAddress, int wordIndex, long sourceWord) {
        long targetWord = Memory.getLong(stateAddress, wordIndex);
        long merged = 0;
        for (int register = 0; register < REGISTERS_PER_WORD; register++) {
            long mask = REGISTER_MASK << (REGISTER_BITS * register);
            merged |= Math.max(targetWord & mask, sourceWord & mask);
        }
        Memory.setLong(stateAddress, wordIndex, merged);
    }

    @Override
    public void merge(
            StateVector targetStates,
            long targetIndexesAddress,
            StateVector sourceStates,
            long sourceIndexesAddress,
            int stateCount,
            ArenaAllocator stateArena) {
        for (int i = 0; i < stateCount; i++) {
            long targetAddress = targetStates.getAddress(Memory.getInt(targetIndexesAddress, i));
            long sourceAddress = sourceStates.getAddress(Memory.getInt(sourceIndexesAddress, i));
            for (int word = 0; word < wordCount; word++) {
                mergeWord(targetAddress, word, Memory.getLong(sourceAddress, word));
            }
        }
    }

    @Override
    public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
        List<Column.Flat> words = new ArrayList<>();
        for (int word = 0; word < wordCount; word++) {
            long wordsAddress = arena.allocate(8L * stateCount);
            for (int i = 0; i < stateCount; i++) {
                Memory.setLong(wordsAddress, i, Memory.getLong(states.getAddress(i), word));
            }
            words.add(new Column.Flat(PhysicalType.I64, wordsAddress, 0));
        }
        return new Column.Flat(PhysicalType.STRUCT, 0, 0, words);
    }
}
