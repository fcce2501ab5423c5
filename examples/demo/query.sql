SELECT product, count() AS orders, sum(quantity) AS units, sum(amount) AS revenue
FROM penstock_demo.orders
GROUP BY product
ORDER BY revenue DESC
