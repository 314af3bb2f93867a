obj-m := import-helper.o
