package dev.sheaf.expression.function.spatial;

import dev.sheaf.columnar.memory.HeapReservation;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import java.util.HashMap;
import java.util.Map;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.operation.relateng.RelateNG;
import org.locationtech.jts.operation.relateng.RelatePredicate;
import org.locationtech.jts.operation.relateng.TopologyPredicate;

/** Evaluates predicates with JTS for one thread, and keeps prepared geometries across batches, by their WKB. */
final class JtsPredicateEvaluator {
    /** A prepared geometry takes roughly 16 times its WKB, so all threads together use at most an eighth of the heap. */
    private static final long MAX_CACHED_WKB_BYTES = Math.min(
            16 << 20,
            Runtime.getRuntime().maxMemory() / 128 / Runtime.getRuntime().availableProcessors());

    /** Each thread's cache takes at most this fraction of the free memory. */
    private static final int CACHE_SHARE_DIVISOR = 8;

    /** The overhead of a cache entry, in the equivalent bytes of WKB. */
    private static final int ENTRY_OVERHEAD_BYTES = 64;

    /** The indexes of {@code relate} are built on first use. */
    record PreparedOperand(Geometry geometry, RelateNG relate) {}

    private final Map<ByteString, PreparedOperand> cache = new HashMap<>();
    private final HeapReservation reservation = new HeapReservation("prepared geometries");
    private long cachedBytes;

    boolean test(
            SpatialPredicate predicate,
            SpatialPredicateEvaluator.CachedOperand first,
            SpatialPredicateEvaluator.CachedOperand second,
            double distance) {
        return JtsOperations.callCharged(predicate.getSqlName(), second.jtsForm == null ? second.length : 0, () -> {
            PreparedOperand prepared = prepare(first);
            Geometry other = second.jtsForm != null
                    ? second.jtsForm.geometry()
                    : JtsOperations.read(Memory.toArray(second.dataAddress, second.length));
            return predicate == SpatialPredicate.DWITHIN
                    ? prepared.geometry().isWithinDistance(other, distance)
                    : prepared.relate().evaluate(other, toTopologyPredicate(predicate));
        });
    }

    private PreparedOperand prepare(SpatialPredicateEvaluator.CachedOperand operand) {
        if (operand.jtsForm != null) {
            return operand.jtsForm;
        }
        ByteString wkb = new ByteString(Memory.toArray(operand.dataAddress, operand.length));
        PreparedOperand prepared = cache.get(wkb);
        if (prepared == null) {
            if (cachedBytes > MAX_CACHED_WKB_BYTES || reservation.exceedsShare(CACHE_SHARE_DIVISOR)) {
                cache.clear();
                cachedBytes = 0;
                reservation.close();
            }
            reservation.grow(JtsOperations.HEAP_BYTES_PER_WKB_BYTE * ((long) operand.length + ENTRY_OVERHEAD_BYTES));
            Geometry geometry = JtsOperations.read(wkb.getBytes());
            prepared = new PreparedOperand(geometry, RelateNG.prepare(geometry));
            cache.put(wkb, prepared);
            cachedBytes += operand.length + ENTRY_OVERHEAD_BYTES;
        }
        operand.jtsForm = prepared;
        return prepared;
    }

    private static TopologyPredicate toTopologyPredicate(SpatialPredicate predicate) {
        return switch (predicate) {
            case INTERSECTS -> RelatePredicate.intersects();
            case CONTAINS -> RelatePredicate.contains();
            case WITHIN -> RelatePredicate.within();
            case COVERS -> RelatePredicate.covers();
            case COVEREDBY -> RelatePredicate.coveredBy();
            case TOUCHES -> RelatePredicate.touches();
            case CROSSES -> RelatePredicate.crosses();
            case OVERLAPS -> RelatePredicate.overlaps();
            case EQUALS -> RelatePredicate.equalsTopo();
            case DISJOINT -> RelatePredicate.disjoint();
            case DWITHIN, INTERSECTS_EXTENT ->
                throw new IllegalStateException(predicate + " is not a topological predicate");
        };
    }
}
