import java.io.File;
import java.util.Set;
import org.openjdk.jmc.common.IMCType;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.IAggregator;
import org.openjdk.jmc.common.item.IAttribute;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.jdk.JdkAttributes;
import org.openjdk.jmc.flightrecorder.jdk.JdkTypeIDs;

/** Prints "NAME SUM CLASSES" by the types and attributes that JDK Mission Control's pages use. */
final class JmcTotals {
    private JmcTotals() {
    }

    public static void main(String[] args) throws Exception {
        IItemCollection all = JfrLoaderToolkit.loadEvents(new File(args[0]));
        print(all, "alloc", JdkTypeIDs.OBJ_ALLOC_SAMPLE, JdkAttributes.SAMPLE_WEIGHT,
                JdkAttributes.ALLOCATION_CLASS);
        print(all, "monitor", JdkTypeIDs.MONITOR_ENTER, JfrAttributes.DURATION,
                JdkAttributes.MONITOR_CLASS);
        print(all, "park", JdkTypeIDs.THREAD_PARK, JfrAttributes.DURATION, null);
        print(all, "live", JdkTypeIDs.OLD_OBJECT_SAMPLE, null, JdkAttributes.OLD_OBJECT_CLASS);
    }

    private static void print(IItemCollection all, String name, String type,
            IAttribute<IQuantity> amount, IAttribute<IMCType> classes) {
        IItemCollection events = all.apply(ItemFilters.type(type));
        IAggregator<IQuantity, ?> adder =
                amount == null ? Aggregators.count() : Aggregators.sum(amount);
        IQuantity sum = events.getAggregate(adder);
        boolean isTime = amount == JfrAttributes.DURATION;
        long total = isTime ? sum.clampedLongValueIn(UnitLookup.NANOSECOND) : sum.longValue();
        System.out.print(name + " " + total);
        if (classes != null) {
            Set<IMCType> found = events.getAggregate(Aggregators.distinct(classes));
            found.forEach(each -> System.out.print(" " + each.getFullName()));
        }
        System.out.println();
    }
}
