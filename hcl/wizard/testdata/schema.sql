create schema library;
create schema library_desk;
create schema archive;
do $$ begin execute format('alter database %I set search_path = library', current_database()); end $$;
set search_path = library;

create table books (id int primary key, isbn text not null unique, title text not null, author text, year int);
create index books_author on books (author);
create table loans (
  id int generated always as identity primary key,
  book_id int not null constraint loans_book_fk references books,
  branch text not null default 'north',
  due date not null
);
-- No primary key, so MCPDBWizard made no tool of it, or of its index or foreign key.
create table visits (book_id int constraint visits_book_fk references books, day date);
create index visits_day on visits (day);
create table book_tags (book_id int, tag text, primary key (book_id, tag));
create table archive."Old Books" (id int primary key, title text);
create table staff (id int primary key, salary numeric);
create sequence card_no start 500;

create function library_desk.late_fee(p_days int) returns numeric language sql return p_days * 0.25;
create procedure loans_delete(p_before date) language sql as 'delete from library.loans where due < p_before';

insert into books values (1, '111', 'Emma', 'Austen', 1815), (2, '222', 'A Life of Austen', 'Tomalin', 1997), (3, '333', 'Juvenilia', 'Austen', 1790);
insert into archive."Old Books" values (9, 'Beowulf');
