-- Fills, indexes, joins and rewrites a small database of orders.
create table customer(id integer primary key, name text unique, details text);
create table orders(id integer primary key, customer references customer, item text, price real);
create table audit(item text, note text);
create index by_item on orders(item, price);
create trigger watch after update on orders begin
    insert into audit values (new.item, printf('%.2f to %.2f', old.price, new.price));
end;
insert into customer
    select value, 'customer ' || hex(value * 7919), json_object('zone', value % 17, 'tags', json_array(value, 'x'))
    from generate_series(1, 2000 * :scale);
insert into orders
    select value, 1 + value * 31 % (2000 * :scale), 'item-' || (value * 17 % 997), value % 89 * 1.25
    from generate_series(1, 20000 * :scale);
update orders set price = price * 1.1 where item like '%7';
select count(*), max(length(items)) from
    (select group_concat(distinct upper(item)) items from orders group by customer);
select json_extract(details, '$.zone') zone, round(sum(price)) from orders
    join customer on customer.id = customer group by zone order by 2 desc limit 2;
select max(place) from
    (select rank() over (partition by item order by note) place from audit);
