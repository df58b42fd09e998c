import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The H2 database, in memory: creates, fills, queries and drops two tables. */
public class H2 {
    private static final int ORDERS = 300;
    private static final String[] SCHEMA = {
        "create table customer(id int primary key, name varchar unique, city int)",
        "insert into customer select x, 'customer ' || x, mod(x, 7) from system_range(0, 49)",
        "create table orders(id int primary key, customer int references customer,"
            + " price decimal(9, 2), placed date)",
        "create index on orders(placed)",
    };
    private static final String[] SCRIPT = {
        "select city, count(*), avg(price) from orders o join customer c on c.id = o.customer"
            + " group by city having sum(price) > 10 order by 3",
        "select id, rank() over (partition by customer order by price desc) from orders",
        "update orders set price = price * 1.1 where mod(id, 3) = 0",
        "select upper(name) from customer c where regexp_like(name, '[1-4]$')"
            + " and exists (select 1 from orders where customer = c.id and price > 100)",
        "delete from orders where placed < date '2020-02-01'",
        "select distinct extract(month from placed) from orders union select city from customer",
        "drop table orders, customer",
    };

    static void insertOrders(Connection connection) throws SQLException {
        String sql = "insert into orders values(?1, mod(?1, 50), ?2,"
            + " dateadd(day, ?1, date '2020-01-01'))";
        try (PreparedStatement insert = connection.prepareStatement(sql)) {
            for (int id = 0; id < ORDERS; id++) {
                insert.setInt(1, id);
                insert.setDouble(2, id * 37 % 1000 / 4.0);
                insert.executeUpdate();
            }
        }
    }

    /** Returns the number of rows that the queries gave. */
    static long execute(Connection connection, String[] script) throws SQLException {
        long rows = 0;
        for (String sql : script) {
            try (Statement statement = connection.createStatement()) {
                ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
                while (result != null && result.next()) {
                    rows++;
                }
            }
        }
        return rows;
    }

    static Loop.Work work() throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
        return () -> {
            execute(connection, SCHEMA);
            insertOrders(connection);
            return execute(connection, SCRIPT);
        };
    }

    public static void main(String[] args) throws Exception {
        Loop.run(args, work());
    }
}
