services:
  web:
    image: ${REGISTRY}/shop/web:live
    init: true
    ports: ["80:80"]
    environment:
      STORE_PASSWORD: ${STORE_PASSWORD}
    depends_on: [store]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1/health"]
      interval: 5s
      start_period: 10s

  store:
    image: ${REGISTRY}/shop/store:live
    init: true
    # The firewall lets only the office in here.
    ports: ["9000:80"]
    environment:
      PASSWORD: ${STORE_PASSWORD}
    volumes: ["data:/data"]

volumes:
  data:
