DROP TABLE IF EXISTS penstock_demo.orders SYNC
