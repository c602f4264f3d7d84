import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonParser;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;

/** The benchmark's query as a local Flink job over a file. It prints only what it has counted. */
public final class FlinkReplay {
  private static final Duration WINDOW = Duration.ofSeconds(10);
  // One watermark serves all devices, and each device's turn in the file spans 25 seconds.
  private static final Duration DISORDER = Duration.ofSeconds(26);

  /** One reading, or all of a window. Public fields give it Flink's own serializer. */
  public static final class Readings {
    public String series;
    public long time;
    public long count;
    public double sum;
    public double min;
    public double max;

    Readings add(Readings more) {
      count += more.count;
      sum += more.sum;
      min = Math.min(min, more.min);
      max = Math.max(max, more.max);
      return this;
    }
  }

  private static final class Parse implements MapFunction<String, Readings> {
    private static final JsonFactory JSON = new JsonFactory();

    @Override
    public Readings map(String line) throws IOException {
      Readings reading = new Readings();
      String device = null;
      String name = null;
      try (JsonParser parser = JSON.createParser(line)) {
        parser.nextToken();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
          parser.nextToken();
          switch (key) {
            case "device_id" -> device = parser.getText();
            case "name" -> name = parser.getText();
            case "ts" -> reading.time = parser.getLongValue();
            case "value" -> reading.sum = reading.min = reading.max = parser.getDoubleValue();
            default -> parser.skipChildren();
          }
        }
      }
      reading.series = device + '\n' + name;
      reading.count = 1;
      return reading;
    }
  }

  private static final class Count extends RichFlatMapFunction<Readings, Long> {
    private final LongCounter readings = new LongCounter();
    private final LongCounter windows = new LongCounter();

    @Override
    public void open(OpenContext context) {
      getRuntimeContext().addAccumulator("readings", readings);
      getRuntimeContext().addAccumulator("windows", windows);
    }

    @Override
    public void flatMap(Readings window, Collector<Long> nothing) {
      readings.add(window.count);
      windows.add(1L);
    }
  }

  private static StreamExecutionEnvironment localEnvironment() {
    Configuration settings = new Configuration();
    for (String key : new String[] {"rest.address", "rest.bind-address", "jobmanager.bind-host",
             "jobmanager.rpc.address", "taskmanager.bind-host", "taskmanager.host"}) {
      settings.setString(key, "127.0.0.1");
    }
    // These save CPU: a second subtask would only add to the shuffling.
    settings.setString("pipeline.object-reuse", "true");
    settings.setString("parallelism.default", "1");
    // Fails rather than fall back to Kryo, which is slow.
    settings.setString("pipeline.generic-types", "false");
    return StreamExecutionEnvironment.createLocalEnvironment(settings);
  }

  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment environment = localEnvironment();
    FileSource<String> file =
        FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(arguments[0])).build();
    WatermarkStrategy<Readings> eventTime =
        WatermarkStrategy.<Readings>forBoundedOutOfOrderness(DISORDER).withTimestampAssigner(
            (reading, previous) -> reading.time);
    environment.fromSource(file, WatermarkStrategy.noWatermarks(), "file")
        .map(new Parse())
        .assignTimestampsAndWatermarks(eventTime)
        .keyBy(reading -> reading.series)
        .window(TumblingEventTimeWindows.of(WINDOW))
        .reduce(Readings::add)
        .flatMap(new Count())
        .sinkTo(new DiscardingSink<>());

    JobExecutionResult result = environment.execute();
    long readings = result.getAccumulatorResult("readings");
    long windows = result.getAccumulatorResult("windows");
    System.out.println(readings + " readings in " + windows + " windows");
  }
}
