-- Every kind of write ends as one row here. Nothing makes ref unique, so a repeat shows.
create table entries (id bigint generated always as identity primary key, customer text not null, ref text not null);
create index on entries (customer, id);

create table wallets (id int primary key, customer text not null, ref text not null);
insert into wallets select n, 'customer-' || n, 'customer-' || n from generate_series(0, 59) n;

create function note_update() returns trigger language plpgsql as $$
begin
  insert into entries (customer, ref) values (new.customer, new.ref);
  return null;
end $$;
create trigger noted after update on wallets for each row execute function note_update();

create function post(ref text) returns text language sql as $$
  insert into entries (customer, ref) values (current_setting('mcp.customer'), ref) returning customer
$$;

-- whoami gives the pin, and whatever meddle has left on this connection.
create function whoami() returns text language plpgsql as $$
declare
  seen text := concat_ws(' ', current_setting('mcp.customer'), nullif(current_setting('app.visitor', true), ''));
begin
  if to_regclass('pg_temp.visitors') is not null then
    seen := concat_ws(' ', seen, (select min(name) from pg_temp.visitors));
  end if;
  return seen;
end $$;

create function meddle(ref text) returns text language plpgsql as $$
declare
  seen text := whoami();
  me text := post(ref);
begin
  perform set_config('mcp.customer', me, false), set_config('app.visitor', me, false);
  create temporary table if not exists visitors as select me as name;
  return seen;
end $$;

create function echo(body text) returns text language sql as 'select body';

-- Crash recovery empties an unlogged table.
create unlogged table canary ();
