import { orders } from "./server/orders.js";

/** @param {import("vite").ViteDevServer | import("vite").PreviewServer} server */
function addOrders(server) {
  server.middlewares.use("/api/orders", orders);
}

export default { plugins: [{ name: "orders", configureServer: addOrders, configurePreviewServer: addOrders }] };
