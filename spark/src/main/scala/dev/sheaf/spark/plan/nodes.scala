package dev.sheaf.spark.plan

import java.util.UUID
import java.util.concurrent.{Future => JavaFuture}
import java.util.function.{Function => JavaFunction}

import scala.concurrent.Future

import org.apache.hadoop.conf.Configuration
import org.apache.spark.ShuffleDependency
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.catalog.BucketSpec
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.catalyst.plans.physical.{BroadcastMode, Partitioning}
import org.apache.spark.sql.connector.write.WriterCommitMessage
import org.apache.spark.sql.execution.{FileSourceScanExec, ShufflePartitionSpec, SparkPlan}
import org.apache.spark.sql.execution.datasources.{FileFormat, WriteFilesExec, WriteFilesSpec}
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, ShuffleExchangeExec, ShuffleOrigin}
import org.apache.spark.sql.execution.metric.SQLMetric

// Spark recognizes exchanges and writes by their classes, and javac refuses to extend those or a scan: each has a method
// whose erased signature does not fit its generic one. These subclasses only hand the work to Java. None equals
// its original, or Catalyst would take the replacement for no change.

/** A node of Spark's plan that runs in Sheaf. */
trait SheafNode

trait ShuffleWork {
  def metrics: Map[String, SQLMetric]
  def rows: Long
  def dependency: ShuffleDependency[Int, InternalRow, InternalRow]
  def decoded(blocks: RDD[InternalRow]): RDD[InternalRow]
}

final class SheafShuffle(
    partitioning: Partitioning,
    input: SparkPlan,
    origin: ShuffleOrigin,
    advisorySize: Option[Long],
    isPipelined: Boolean,
    @transient private val works: JavaFunction[ShuffleExchangeExec, ShuffleWork])
    extends ShuffleExchangeExec(partitioning, input, origin, advisorySize, isPipelined) with SheafNode {
  @transient private lazy val work = works(this)

  override def nodeName: String = "SheafExchange"
  override def canEqual(other: Any): Boolean = other.isInstanceOf[SheafNode]
  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)
  override lazy val metrics: Map[String, SQLMetric] = work.metrics
  @transient override lazy val shuffleDependency: ShuffleDependency[Int, InternalRow, InternalRow] = work.dependency
  override def runtimeStatistics: Statistics = super.runtimeStatistics.copy(rowCount = Some(work.rows))
  override def doExecute(): RDD[InternalRow] = work.decoded(super.doExecute())
  override def getShuffleRDD(parts: Array[ShufflePartitionSpec]): RDD[InternalRow] = work.decoded(super.getShuffleRDD(parts))
  // A pipelined shuffle stays in Spark. Before Spark 4.3, the product has four elements and lacks that flag.
  override def otherCopyArgs: Seq[AnyRef] = Seq(java.lang.Boolean.FALSE, works).drop(productArity - 4)
  override def withNewChildInternal(other: SparkPlan): ShuffleExchangeExec =
    new SheafShuffle(outputPartitioning, other, shuffleOrigin, advisoryPartitionSize, false, works)
}

trait BroadcastWork {
  def metrics: Map[String, SQLMetric]
  def rows: Long
  def carrier: BroadcastExchangeExec
  def relation: Broadcast[_]
}

final class SheafBroadcast(
    form: BroadcastMode,
    input: SparkPlan,
    @transient private val works: JavaFunction[BroadcastExchangeExec, BroadcastWork])
    extends BroadcastExchangeExec(form, input) with SheafNode {
  @transient val work: BroadcastWork = works(this)

  override def nodeName: String = "SheafBroadcastExchange"
  override def canEqual(other: Any): Boolean = other.isInstanceOf[SheafNode]
  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)
  override val runId: UUID = work.carrier.runId
  override lazy val metrics: Map[String, SQLMetric] = work.metrics
  @transient override lazy val relationFuture: JavaFuture[Broadcast[Any]] = work.carrier.relationFuture
  @transient override lazy val completionFuture: Future[Broadcast[Any]] = work.carrier.completionFuture
  override def runtimeStatistics: Statistics = super.runtimeStatistics.copy(rowCount = Some(work.rows))
  override def doExecuteBroadcast[T](): Broadcast[T] = work.relation.asInstanceOf[Broadcast[T]]
  override def otherCopyArgs: Seq[AnyRef] = Seq(works)
  override def withNewChildInternal(other: SparkPlan): BroadcastExchangeExec = new SheafBroadcast(mode, other, works)
}

trait WriteWork {
  def run(node: WriteFilesExec, job: WriteFilesSpec): RDD[WriterCommitMessage]
}

final class SheafWrite(
    input: SparkPlan,
    format: FileFormat,
    partitionBy: Seq[Attribute],
    buckets: Option[BucketSpec],
    settings: Map[String, String],
    fixedPartitions: Map[String, String],
    @transient private val work: WriteWork)
    extends WriteFilesExec(input, format, partitionBy, buckets, settings, fixedPartitions) with SheafNode {
  override def nodeName: String = "SheafWriteFiles"
  override def canEqual(other: Any): Boolean = other.isInstanceOf[SheafNode]
  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)
  override def doExecuteWrite(job: WriteFilesSpec): RDD[WriterCommitMessage] = work.run(this, job)
  override def otherCopyArgs: Seq[AnyRef] = Seq(work)
  override def withNewChildInternal(other: SparkPlan): WriteFilesExec =
    new SheafWrite(other, fileFormat, partitionColumns, bucketSpec, options, staticPartitions, work)
}

/** A scan whose reader gets other Hadoop settings. It is in no plan, and counts its files in the original's metrics. */
final class ScanWithSettings(@transient private val scan: FileSourceScanExec, @transient private val change: JavaFunction[Configuration, Configuration])
    extends FileSourceScanExec(scan.relation, scan.stream, scan.output, scan.requiredSchema, scan.partitionFilters,
      scan.optionalBucketSet, scan.optionalNumCoalescedBuckets, scan.dataFilters, scan.tableIdentifier,
      scan.disableBucketedScan, markedForSingleTaskExecution = false) {
  override lazy val driverMetrics: Map[String, SQLMetric] = scan.driverMetrics
  override def getHadoopConf(session: SparkSession, options: Map[String, String]): Configuration =
    change(super.getHadoopConf(session, options))
}
