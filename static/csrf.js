export const csrfHeaders = JSON.parse(document.body.getAttribute("hx-headers"));
